# The outputs of R's stats for tests/series. The lynx counts (Campbell and Walker, 1977) ship with R.
source("write.R")
begin("series.txt")
x <- round(log(as.numeric(lynx)), 3)
keep("x", x)
keep("acf", acf(x, plot = FALSE)$acf)
keep("pacf", pacf(x, plot = FALSE)$acf)
keep("ccf", ccf(x, rev(x), plot = FALSE)$acf)
keep("filter", filter(x[1:20], c(1, -2, 0.5, 4), circular = TRUE))
for (n in c(113, 114)) {
  keep(paste0("smoothed_", n), spec.pgram(x[1:n], spans = c(3, 7), taper = 0, fast = FALSE, plot = FALSE)$spec)
}
fits <- list(burg = ar.burg(x), yule_walker = ar.yw(x))
for (method in names(fits)) {
  fit <- fits[[method]]
  ahead <- predict(fit, newdata = x, n.ahead = 15)
  keep(paste0(method, "_coefficients"), fit$ar)
  keep(paste0(method, "_variance"), fit$var.pred)
  keep(paste0(method, "_aic"), fit$aic)
  keep(paste0(method, "_mean"), ahead$pred)
  keep(paste0(method, "_se"), ahead$se)
}
line <- lm(x ~ seq_along(x))
keep("criteria", c(logLik(line), AIC(line), BIC(line)))
close(output)
