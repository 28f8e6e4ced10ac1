#pragma once

#include "db/connection.hpp"
#include "db/reader.hpp"

namespace tunedb {

// Reads tunedb's layout, in the present format.
std::shared_ptr<Reader> read_store(std::shared_ptr<Connection> connection, OnDamage on_damage);
// Fetches the samples and notes of sweeps in that layout.
std::shared_ptr<const Source> store_source(std::shared_ptr<Connection> connection);

}  // namespace tunedb
