# The object that jags() returns.

statistics <- c(
  mean = "mean", sd = "sd", q2.5 = "2.5%", q25 = "25%", q50 = "50%", q75 = "75%", q97.5 = "97.5%",
  overlap0 = "overlap0", f = "f", Rhat = "Rhat", n.eff = "n.eff"
)

new_fit <- function(job, result) {
  state <- state_of(job$model)
  names <- column_names(result$monitors)
  burnt <- state$iteration - job$draws * job$thin
  samples <- new_mcmc_list(result$chains, names, c(burnt + job$thin, state$iteration, job$thin))
  pooled <- do.call(rbind, result$chains)
  table <- summary_table(result$summary, pooled, names)

  variables <- vapply(result$monitors, `[[`, "", "variable")
  monitors <- stats::setNames(result$monitors, variables)
  columns <- column_positions(monitors)
  shown <- !variables %in% job$codaOnly
  by_variable <- function(statistic) {
    values <- unname(if (statistic == "overlap0") table[, statistic] == 1 else table[, statistic])
    shaped <- function(monitor, at, shown) if (shown) as_shaped(values[at], monitor, state$shapes) else NA
    Map(shaped, monitors, columns, shown)
  }
  dic <- if ("deviance" %in% names && job$DIC) {
    penalty <- table["deviance", "sd"]^2 / 2
    list(pD = penalty, DIC = table["deviance", "mean"] + penalty)
  }
  rows <- unlist(columns[shown], use.names = FALSE)
  fit <- c(
    list(sims.list = as_sims_list(pooled, monitors, state$shapes)),
    lapply(statistics, by_variable),
    dic,
    list(
      summary = table[rows, , drop = FALSE], samples = samples, model = job$model, parameters = job$monitors,
      mcmc.info = run_info(job, burnt), run.date = job$began, calc.DIC = job$DIC, verdict = result$verdict
    ),
    job$as_given
  )
  structure(fit, class = "jagsUI", job = job, labels = column_names(monitors, labels = TRUE)[rows])
}

# `figures` has the rows of `table` in rust/src/draws.rs.
summary_table <- function(figures, pooled, names) {
  table <- t(figures)
  dimnames(table) <- list(names, setdiff(statistics, c("overlap0", "f")))
  table[, "n.eff"] <- round(table[, "n.eff"])
  positive <- colMeans(pooled >= 0)
  cbind(
    table,
    overlap0 = table[, "2.5%"] <= 0 & table[, "97.5%"] >= 0,
    f = ifelse(table[, "mean"] >= 0, positive, 1 - positive)
  )
}

run_info <- function(job, burnt) {
  chains <- job$model$nchain()
  list(
    n.chains = chains, n.adapt = job$n.adapt, sufficient.adapt = TRUE,
    n.iter = burnt - job$n.adapt + job$draws * job$thin, n.burnin = burnt - job$n.adapt, n.thin = job$thin,
    n.samples = job$draws * chains, end.values = job$model$state(),
    elapsed.mins = round(as.numeric(Sys.time() - job$began, units = "mins"), 3)
  )
}

# A monitor's values in the shape of its variable, NA where it has none. `draws` adds a first dimension.
as_shaped <- function(values, monitor, shapes, draws = NULL) {
  if (length(monitor$dims) == 0) {
    return(as.vector(values))
  }
  if (length(monitor$elements) < prod(monitor$dims)) {
    whole <- matrix(NA, draws %||% 1, prod(monitor$dims))
    whole[, monitor$elements] <- values
    values <- whole
  }
  labels <- shapes[[monitor$variable]]$labels[seq_along(monitor$dims)]
  labels <- Map(function(labels, extent) if (length(labels) == extent) labels, labels, monitor$dims)
  # Unlike array(), these two do not copy the values.
  dim(values) <- c(draws, monitor$dims)
  dimnames(values) <- if (any(lengths(labels) > 0)) c(if (!is.null(draws)) list(NULL), labels)
  values
}

as_sims_list <- function(pooled, monitors, shapes) {
  shaped <- function(monitor, at) {
    as_shaped(if (length(at) == ncol(pooled)) pooled else pooled[, at], monitor, shapes, nrow(pooled))
  }
  stats::setNames(Map(shaped, monitors, column_positions(monitors)), vapply(monitors, `[[`, "", "variable"))
}

print.jagsUI <- function(x, digits = 3, ...) {
  info <- lapply(x$mcmc.info[c("n.chains", "n.iter", "n.burnin", "n.thin", "n.samples")], format, scientific = FALSE)
  cat(
    "kusari output", if (is.character(x$modfile)) c(" for model '", x$modfile, "'"), ".\n",
    info$n.chains, " chains of ", info$n.iter, " iterations, with a burn-in of ", info$n.burnin,
    " and thinning by ", info$n.thin, ": ", info$n.samples, " draws in all.\n\n",
    sep = ""
  )
  print(printed_table(x, digits), ...)
  cat(
    "\n", x$verdict, "\n\n",
    "Rhat is the rank-normalised split R-hat, and n.eff the bulk effective sample size.\n",
    "overlap0 tells whether the 95% interval holds 0; f is the share of draws with the sign of the mean.\n",
    sep = ""
  )
  if (!is.null(x$DIC)) cat("DIC =", round(x$DIC, digits), "with pD = var(deviance) / 2 =", round(x$pD, 1), "\n")
  invisible(x)
}

printed_table <- function(fit, digits) {
  quantiles <- if (fit$bugs.format) c("2.5%", "25%", "50%", "75%", "97.5%") else c("2.5%", "50%", "97.5%")
  columns <- c("mean", "sd", quantiles, if (!fit$bugs.format) c("overlap0", "f"), "Rhat", "n.eff")
  table <- as.data.frame(round(fit$summary[, columns, drop = FALSE], digits))
  if (!fit$bugs.format) table$overlap0 <- table$overlap0 == 1
  rownames(table) <- attr(fit, "labels")
  table
}

summary.jagsUI <- function(object, ...) object$summary

jags.View <- function(x, title = NULL, digits = 3) {
  table <- printed_table(x, digits)
  if (interactive()) utils::View(table, title %||% "kusari")
  invisible(table)
}

as.mcmc.list.jagsUI <- function(x, ...) x$samples

as_draws.jagsUI <- function(x, ...) posterior::as_draws(x$samples, ...)
