# The reference side of scripts/check-lme4. It prints each result as a name and its numbers, on one line.
suppressPackageStartupMessages(library(lme4))
put <- function(name, values) cat(name, format(as.numeric(values), digits = 12), "\n")

# lme4's default tolerance for the modes leaves errors in the third digit.
control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12, check.conv.singular = "ignore")
spreadOf <- function(fit, name) attr(VarCorr(fit)[[name]], "stddev")

verbAgg <- function() {
  fit <- glmer(r2 ~ Anger + Gender + btype + situ + (1 | item) + (1 | id), VerbAgg, binomial, control = control)
  design <- model.matrix(fit)
  put("y", VerbAgg$r2 == "Y")
  put("item", as.integer(VerbAgg$item) - 1)
  put("person", as.integer(VerbAgg$id) - 1)
  put("design", t(design))
  items <- ranef(fit, condVar = TRUE)$item
  put("fixed", fixef(fit))
  put("errors", sqrt(diag(as.matrix(vcov(fit)))))
  put("spreads", c(spreadOf(fit, "item"), spreadOf(fit, "id")))
  put("modes", items[, 1])
  put("deviations", sqrt(attr(items, "postVar")))
  put("logLikelihood", logLik(fit))
}

# Standard input has every objective of every run. Which were reached is worked out here, apart from the product.
ranges <- function(formula) {
  all <- read.csv(file("stdin"))
  stalled <- ave(ifelse(all$credited == 1, Inf, all$depth), all$run, FUN = min)
  hops <- all[all$depth <= stalled, ]
  hops$before <- hops$depth - 1
  hops$usual <- ave(hops$before, hops$atom)
  hops$scale <- droplevels(factor(hops$scale, c("none", "low", "medium", "high")))
  fit <- glmer(as.formula(formula), hops, binomial, control = control)
  beta <- fixef(fit)
  agents <- beta[grepl("^model|Intercept", names(beta))]
  usual <- tapply(hops$usual, hops$atom, mean)
  put("cost", -beta["before"])
  put("halfWidth", qnorm(0.975) * sqrt(vcov(fit)["before", "before"]))
  put("scales", -beta[grepl("^scale", names(beta))])
  put("abilities", agents + beta["usual"] * mean(usual))
  spreads <- sapply(intersect(c("atom", "atom:model", "place"), names(VarCorr(fit))), spreadOf, fit = fit)
  spreads[1] <- sqrt(spreads[1]^2 + beta["usual"]^2 * mean((usual - mean(usual))^2))
  put("spreads", spreads)
  atoms <- sort(names(usual), method = "radix")
  put("difficulties", -(mean(agents) + beta["usual"] * usual[atoms] + ranef(fit)$atom[atoms, 1]))
}

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 0) verbAgg() else ranges(arguments[1])
