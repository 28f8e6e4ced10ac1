#pragma once

#include "db/connection.hpp"

namespace tunedb {

// Makes an empty database ours, migrates an older one, and refuses anything else.
void prepare_for_writing(Connection& connection);
// Takes a connection that reads a tunedb database. If that is of an earlier format, gives one to a temporary,
// migrated copy; otherwise the same.
std::shared_ptr<Connection> in_present_format(std::shared_ptr<Connection> connection);
// Makes it one file again, unless another process still has it open.
void put_to_rest(Connection& connection) noexcept;

}  // namespace tunedb
