# What the scripts here share. Each is run in this folder, as in `Rscript series.R`, and writes its own .txt file,
# which the tests read with `support.r_outputs`. A line holds a name and its numbers.
begin <- function(path) output <<- file(path, "w")
keep <- function(name, values) writeLines(paste(name, paste(sprintf("%.15g", values), collapse = " ")), output)
