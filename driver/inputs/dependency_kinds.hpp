#pragma once

#include <string>

// The kinds of Dependency, as the database spells them.
namespace tunedb::dependency_kind {

// The inputs. A change of one starts a revision.
inline const std::string setting = "setting";  // A command, a flag, or anything else that is known untraced.
inline const std::string file = "file";        // The contents of a user's file.
inline const std::string link = "link";        // Where a user's link points.

// The surroundings. A change of one causes a spot check.
inline const std::string condition = "condition";  // The environment or the driver, for instance.
inline const std::string status = "status";  // The size and date of a file that is installed or not read.
inline const std::string folder = "folder";  // The names in a folder that match a pattern.
inline const std::string edited = "edited";  // The status in which a build left a file that it edits.

// The rest depend on nothing.
inline const std::string written = "written";    // The benchmark writes this file, so it is no input.
inline const std::string traced = "traced";      // Base was traced to its end in this state.
inline const std::string shortcut = "shortcut";  // It spares the reading of an unchanged file.

}  // namespace tunedb::dependency_kind
