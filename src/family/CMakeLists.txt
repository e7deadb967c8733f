penreg_add_layer(family USES base SOURCES
  family.c
  separation_family.c
)
