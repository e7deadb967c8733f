# A cross-validated lasso from R, through .Call and the few lines of glue.c.
#
#     R CMD SHLIB glue.c -lpenreg && Rscript lasso.R
dyn.load("glue.so")

cv_elastic_net <- function(x, y, l1_ratio = 1) {
  x <- as.matrix(x)
  storage.mode(x) <- "double"
  model <- .Call("cv_elastic_net", x, as.double(y), l1_ratio)
  setNames(model, c("(Intercept)", colnames(x, do.NULL = FALSE, prefix = "x")))
}

model <- cv_elastic_net(mtcars[-1], mtcars$mpg)
print(round(model[model != 0], 3))

# The lasso's optimality condition: the gradient of the loss has the same magnitude for all
# non-zero coefficients, and no larger magnitude for the others.
residual <- mtcars$mpg - cbind(1, as.matrix(mtcars[-1])) %*% model
abs_gradient <- abs(crossprod(scale(mtcars[-1]), residual))
stopifnot(any(model[-1] != 0), abs_gradient[model[-1] != 0] > 0.999 * max(abs_gradient))
cat("The fit is optimal.\n")
