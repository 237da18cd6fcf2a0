add_layer(bind usql_syntax usql_expr usql_catalog usql_dotnet external::jansson)
