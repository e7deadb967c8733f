penreg_add_layer(penalty USES base SOURCES
  elastic_net.c
)
