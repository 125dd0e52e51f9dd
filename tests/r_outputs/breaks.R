# The outputs of strucchange 1.5-3 for tests/breaks. The Nile flows (Cobb, 1978) ship with R.
suppressMessages(library(strucchange))
source("write.R")
begin("breaks.txt")
set.seed(1)
n <- 150
a <- round(rnorm(n), 3)
b <- round(runif(n, 0, 4), 3)
regime <- findInterval(1:n, c(51, 106)) + 1
noise <- c(1, 0.6, 1.4)[regime] * arima.sim(list(ar = 0.3), n)
y <- round(c(0, 1, 2.5)[regime] + c(1, -0.5, 0.5)[regime] * a + 0.3 * b + as.numeric(noise), 3)
nile <- as.numeric(Nile)
for (name in c("a", "b", "y", "nile")) keep(name, get(name))

newey_west <- function(adjust) {
  function(fit, ...) NeweyWest(fit, lag = floor(4 * (nobs(fit) / 100)^(2 / 9)), prewhite = TRUE, adjust = adjust)
}
models <- list(mean = nile ~ 1, regression = y ~ a + b)
for (name in names(models)) {
  model <- models[[name]]
  put <- function(what, values) keep(paste0(name, "_", what), values)
  put("chow", unlist(sctest(model, type = "Chow", point = 40)[c("statistic", "p.value")]))
  wald <- Fstats(model, from = 0.15)
  put("path", wald$Fstats)
  for (kind in c("sup", "ave", "exp")) put(kind, sctest(wald, type = paste0(kind, "F"))$statistic)
  for (kind in c("OLS", "Rec")) {
    fluctuation <- efp(model, type = paste0(kind, "-CUSUM"))
    put(paste0(kind, "_process"), fluctuation$process)
    put(kind, unlist(sctest(fluctuation)[c("statistic", "p.value")]))
  }
  found <- breakpoints(model, h = 0.15)
  put("breaks", found$breakpoints)
  for (count in 1:5) put(paste0("partition_", count), breakpoints(found, breaks = count)$breakpoints)
  put("rss_path", summary(found)$RSS["RSS", ])
  put("bic_path", summary(found)$RSS["BIC", ])
  put("coefficients", t(coef(found)))
  errors <- function(covariances) sapply(covariances, function(covariance) sqrt(diag(covariance)))
  put("errors", errors(vcov(found, vcov. = vcov)))
  put("hac_errors", errors(vcov(found, vcov. = newey_west(TRUE))))
  put("intervals", t(confint(found)$confint[, c(1, 3), drop = FALSE]))
  put("hac_intervals", t(confint(found, vcov. = newey_west(FALSE))$confint[, c(1, 3), drop = FALSE]))
}
close(output)
