tunedb_layer(USES places cluster report)
