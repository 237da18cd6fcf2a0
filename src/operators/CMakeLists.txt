add_layer(operators usql_plan)
