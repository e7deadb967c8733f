penreg_add_layer(direct USES linalg penalty SOURCES
  back_transform.c
  error_bounds.c
  normal_equations.c
  null_space_check.c
  one_lambda.c
  spectrum.c
  standard_form.c
  standard_form_gram.c
  standard_form_rows.c
  unpenalized_basis.c
)
