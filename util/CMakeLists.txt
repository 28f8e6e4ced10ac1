tunedb_layer(LIBRARIES spdlog::spdlog PkgConfig::pcre2 PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::zlib Threads::Threads csv)
