# Writes local_fixtures.json, R's answers for the tests of local smoothers: Rscript tests/smoothers/local_fixtures.R
# The motorcycle data (Silverman 1985) ship with MASS, and the eruptions of Old Faithful (Haerdle 1991) with R.
library(rpart)
set.seed(1)
folder <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
answers <- list()
keep <- function(name, values) answers[[name]] <<- as.double(values)

cycle <- MASS::mcycle
points <- c(-3, 2.4, 10.1, 20.2, 33.3, 57.6, 70)
weights <- round(runif(nrow(cycle), 0.5, 3), 1)
keep("times", cycle$times); keep("accel", cycle$accel); keep("points", points); keep("weights", weights)
for (degree in 0:2) for (span in c(0.25, 0.75, 2)) {
  fit <- loess(accel ~ times, cycle, weights, span = span, degree = degree, surface = "direct")
  keep(paste("loess", degree, span), predict(fit, data.frame(times = points)))
}
fit <- loess(accel ~ times, cycle, span = 0.3, surface = "direct", statistics = "exact")
band <- predict(fit, data.frame(times = points), se = TRUE)
keep("loess se", band$se.fit); keep("loess edf and sigma", c(fit$trace.hat, fit$s))
fit <- loess(accel ~ times, cycle, span = 0.3, surface = "direct", family = "symmetric")
keep("robust loess", predict(fit, data.frame(times = points)))

table <- data.frame(a = round(rnorm(60), 3), b = round(100 * rexp(60), 1), c = round(runif(60), 3))
table$y <- round(sin(2 * table$a) + table$b / 100 + rnorm(60, sd = 0.3), 3)
for (name in names(table)) keep(name, table[[name]])
for (degree in 1:2) {
  keep(paste("surface", degree), fitted(loess(y ~ a + b + c, table, degree = degree, surface = "direct")))
}
control <- rpart.control(minsplit = 10, minbucket = 5, cp = 0.02, xval = 0)
keep("rpart", predict(rpart(y ~ a + b + c, table, control = control)))

eruptions <- faithful$eruptions[1:120]
keep("eruptions", eruptions)
keep("bandwidths", c(bw.SJ(eruptions, nb = 1e6, tol = 1e-8), bw.nrd0(eruptions)))

as_json <- function(name) sprintf('"%s": [%s]', name, paste(sprintf("%.12g", answers[[name]]), collapse = ","))
writeLines(c("{", paste(sapply(names(answers), as_json), collapse = ",\n"), "}"), file.path(folder, "local_fixtures.json"))
