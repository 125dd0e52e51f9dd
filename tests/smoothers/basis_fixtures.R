# Writes basis_fixtures.json: what R and mgcv give on small seeded samples. Run it in this folder with Rscript.
library(splines)
library(mgcv)
set.seed(1)

as_json <- function(value) {
  if (!is.list(value)) return(paste0("[", paste(sprintf("%.12g", value), collapse = ", "), "]"))
  paste0("{\n", paste0('"', names(value), '": ', sapply(value, as_json), collapse = ",\n"), "\n}")
}

n <- 150
x <- round(rgamma(n, 4), 2)
w <- round(runif(n, 0.5, 2), 2)
y <- round(sin(x) + rnorm(n, 0, 0.3), 3)
at <- c(1, 2.5, 4, 6.5)
new <- data.frame(x = at)
out <- list(curve = list(x = x, y = y, w = w, at = at))

linear <- function(model) {
  mean <- predict(model, new, interval = "confidence", level = 0.9, se.fit = TRUE)
  observation <- predict(model, new, interval = "prediction", level = 0.9, weights = 1)
  list(mean = mean$fit[, 1], se = mean$se.fit, lower = mean$fit[, 2], upper = observation[, 3], sigma = sigma(model),
       r2 = summary(model)$r.squared, log_likelihood = logLik(model), aic = AIC(model), bic = BIC(model))
}
out$polynomial <- linear(lm(y ~ poly(x, 5), weights = w))
out$steps <- linear(lm(y ~ cut(x, c(-Inf, 2.5, 4, 6, Inf), right = FALSE)))
out$spline <- linear(lm(y ~ bs(x, df = 7), weights = w))
out$quadratic <- linear(lm(y ~ bs(x, knots = c(3, 5), degree = 2)))
out$natural <- linear(lm(y ~ ns(x, df = 5), weights = w))

smooth <- function(model) list(mean = predict(model, at)$y, edf = model$df, lam = model$lambda, score = model$cv.crit)
out$spar <- smooth(smooth.spline(x, y, w, spar = 0.7))
out$all_knots <- smooth(smooth.spline(x, y, spar = 0.9, all.knots = TRUE))
out$gcv <- smooth(smooth.spline(x, y))
out$df <- smooth(smooth.spline(x, y, df = 6, nknots = 12))

n <- 300
d <- data.frame(a = round(runif(n), 3), b = round(rnorm(n), 2), c = round(runif(n), 3), g = sample(0:2, n, TRUE),
                w = sample(1:6, n, TRUE), o = round(rnorm(n, 0, 0.3), 2))
eta <- with(d, sin(6 * a) + b^2 / 4 + c - g / 2)
d$normal <- round(eta + d$o + rnorm(n, 0, 0.7 / sqrt(d$w)), 3)
d$binary <- rbinom(n, 1, plogis(2 * eta))
d$successes <- rbinom(n, d$w, plogis(eta + d$o))
d$count <- rpois(n, exp(eta + d$o))
out$table <- as.list(d)

additive <- function(y, family, weights = NULL, offset = NULL) {
  model <- gam(y ~ s(a, bs = "cr", k = 12) + s(b, bs = "cr", k = 8) + c + factor(g), family, cbind(d, y = y),
               method = "REML", control = list(epsilon = 1e-11, newton = list(conv.tol = 1e-10)),
               weights = weights, offset = offset)
  mean <- predict(model, d[1:8, ], type = "response", se.fit = TRUE)
  terms <- predict(model, d[1:8, ], type = "terms", se.fit = TRUE)
  list(fitted = fitted(model)[1:8], mean = mean$fit, se = mean$se.fit, edf = sum(model$edf),
       term_edf = summary(model)$edf, deviance = deviance(model), deviance_explained = summary(model)$dev.expl,
       log_likelihood = logLik(model), effect = terms$fit[, "s(a)"], effect_se = terms$se.fit[, "s(a)"])
}
out$gaussian <- additive(d$normal, gaussian)
out$weighted <- additive(d$normal, gaussian, weights = d$w, offset = d$o)
out$binary <- additive(d$binary, binomial)
out$proportions <- additive(d$successes / d$w, binomial, weights = d$w, offset = d$o)
out$counts <- additive(d$count, poisson, offset = d$o)

writeLines(as_json(out), "basis_fixtures.json")
