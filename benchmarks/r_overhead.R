# The R column of `python -m benchmarks`, which runs this in a folder of its making and times each answer.

suppressPackageStartupMessages(library(kusari))

job <- as.list(stats::setNames(commandArgs(trailingOnly = TRUE), c("action", "file", "sampler", "chains", "draws")))
data <- read.jagsdata("data.json")

run <- function(monitors, chains) {
  jags(
    data, NULL, monitors, "model.bug", as.numeric(chains),
    n.iter = as.numeric(job$draws), DIC = FALSE, seed = 1, verbose = FALSE, sampler = job$sampler
  )
}

fit <- if (job$action %in% c("predict", "likelihood")) run(c("mu", "tau"), 4)
work <- list(
  read = function() read.jagsdata(job$file),
  start = function() jags.model("model.bug", data, n.adapt = 0),
  sample = function() run("mu", job$chains),
  predict = function() predict(fit),
  likelihood = function() log_lik(fit, quiet = TRUE)
)[[job$action]]

if (!is.null(work)) {
  requests <- file("stdin", "r")
  cat("ready\n")
  flush(stdout())
  while (length(readLines(requests, 1)) > 0) {
    work()
    cat("\n")
    flush(stdout())
  }
}
