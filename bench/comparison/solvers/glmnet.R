# Runs glmnet; ../runner.py describes the protocol.
suppressMessages(library(glmnet))
glmnet.control(fdev = 0, devmax = 1) # never end a path early
takes_control <- packageVersion("glmnet") >= "5"

send_reply <- function(reply) {
  cat(format(reply, digits = 9), "\n", sep = "")
  flush(stdout())
}

read_problem <- function(directory) {
  read_vector <- function(name, type = "double", bytes = 8) {
    file <- file.path(directory, name)
    readBin(file, type, file.size(file) / bytes)
  }
  shape <- read_vector("shape", "integer", 4)
  x <- if (shape[3]) {
    new("dgCMatrix", Dim = shape[1:2], x = read_vector("x"),
        i = read_vector("indices", "integer", 4), p = read_vector("starts", "integer", 4))
  } else {
    structure(read_vector("x"), dim = shape[1:2])
  }
  list(x = x, y = read_vector("y"), lambda = read_vector("lambdas"))
}

fit_model <- function(problem, task, family, l1_ratio, mode, tol) {
  limits <- list(thresh = if (tol > 0) tol else 1e-7, maxit = 1e8)
  run <- function(method, ...) {
    method(problem$x, problem$y, family = family, alpha = l1_ratio, lambda = problem$lambda,
           standardize = FALSE, intercept = family != "gaussian",
           type.gaussian = if (mode == "covariance") mode else "naive",
           type.logistic = if (mode == "modified.Newton") mode else "Newton", ...)
  }
  folds <- (seq_along(problem$y) - 1) %% 10 + 1
  method <- if (task == "cv") list(cv.glmnet, foldid = folds) else list(glmnet)
  do.call(run, c(method, if (takes_control) list(control = limits) else limits))
}

extract_solution <- function(fit) {
  if (inherits(fit, "cv.glmnet")) return(c(fit$lambda.min, as.vector(coef(fit, s = "lambda.min"))))
  as.vector(rbind(fit$lambda, fit$a0, as.matrix(fit$beta)))
}

run_solver <- function(directory, problem, settings) {
  gc()
  send_reply(Sys.getpid())
  while (length(command <- readLines(input, 1))) {
    if (command == "save") {
      writeBin(extract_solution(fit), file.path(directory, "solution"))
      send_reply(0)
      next
    }
    times <- c()
    for (run in seq_len(as.integer(command))) {
      start <- Sys.time()
      fit <- do.call(fit_model, c(list(problem), settings))
      times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
    }
    send_reply(min(times))
  }
}

input <- file("stdin", "r")
send_reply(packageVersion("glmnet"))
while (length(request <- readLines(input, 1))) {
  fields <- strsplit(request, "\t")[[1]]
  settings <- list(fields[2], fields[3], as.numeric(fields[4]), fields[5], as.numeric(fields[6]))
  problem <- read_problem(fields[1])

  # R loads code and finds methods on first use, so a warm-up problem runs first.
  x <- matrix(rnorm(320), 40)
  warmup_problem <- list(x = if (is.matrix(problem$x)) x else as(x, "CsparseMatrix"),
                    y = rep(0:1, each = 20), lambda = c(0.1, 0.05))
  do.call(fit_model, c(list(warmup_problem), settings))

  child <- parallel::mcparallel(run_solver(fields[1], problem, settings))
  failure <- suppressWarnings(parallel::mccollect(child))[[1]]
  if (!is.null(failure)) message(failure)
  send_reply("end")
}
