# What is computed from saved draws, with no new sampling.

# The groups of draws that an operation of the engine derives from a model's samples.
derive <- function(operation, model, samples, ..., quiet) {
  if (!coda::is.mcmc.list(samples)) fail("`samples` must be the model's draws, as coda.samples() gives them")
  chains <- chains_of(state_of(model))
  given <- coda::varnames(samples)
  layout <- engine("layout", chains = chains, monitors = given)
  columns <- match(column_names(layout), given)
  if (anyNA(columns)) columns <- match(column_names(layout, labels = TRUE), given)
  if (anyNA(columns)) fail("each column of `samples` must be named after one scalar of the model")
  rows <- lapply(samples, function(draws) t(unclass(draws)[, columns, drop = FALSE]))
  result <- engine(operation, chains = chains, monitors = given, rows = rows, ...)
  if (!quiet) for (note in result$notes) message(note)
  result$groups
}

log_lik <- function(object, samples = object$samples, outcomes = character(), conditional = FALSE,
                    by_row = FALSE, quiet = FALSE) {
  terms <- derive(
    "log_lik", model_of(object), samples,
    outcomes = outcomes, conditional = conditional, by_row = by_row, quiet = quiet
  )[[1]]
  dims <- c(coda::niter(samples), coda::nchain(samples), ncol(terms$pooled))
  structure(terms$pooled, dim = dims, dimnames = list(NULL, NULL, column_names(terms$monitors)))
}

loo.jagsUI <- function(x, outcomes = character(), conditional = FALSE, by_row = FALSE, ...) {
  terms <- log_lik(x, outcomes = outcomes, conditional = conditional, by_row = by_row)
  # Scaling each term changes no efficiency, and keeps exp() from underflowing.
  likelihoods <- exp(sweep(terms, 3, apply(terms, 3, max)))
  loo::loo(terms, r_eff = loo::relative_eff(likelihoods), ...)
}

predict.jags <- function(object, samples, newdata = NULL, outcomes = character(), expressions = character(),
                         fresh = character(), keep = character(), quiet = FALSE, ...) {
  groups <- derive(
    "predict", object, samples,
    data = as_dataset(newdata, "`newdata`"), outcomes = outcomes, expressions = expressions, fresh = fresh,
    keep = keep, seed = choose_seed(NULL), quiet = quiet
  )
  do.call(c, lapply(groups, function(group) as_sims_list(group$pooled, group$monitors, NULL)))
}

predict.jagsUI <- function(object, newdata = NULL, ...) predict(object$model, object$samples, newdata, ...)
