# The main suite on data.table: the jobs at which it can be the fastest peer.
jobs <- list(
  dedupe_keys = function() {
    d <- read("ratings")
    d[d[, .I[which.min(timestamp)], by = userID]$V1]
  },
  impute = function() {
    d <- read("sensors")
    fills <- list(temp = mean(d$temp, na.rm = TRUE), humidity = median(d$humidity, na.rm = TRUE),
                  pressure = min(d$pressure, na.rm = TRUE), wind = max(d$wind, na.rm = TRUE), rain = 0,
                  state = d[!is.na(state), .N, by = state][which.max(N), state])
    for (name in names(fills)) set(d, which(is.na(d[[name]])), name, fills[[name]])
    d
  },
  group = function() read("orders", select = c("customer_id", "qty", "price"))[
    , .(orders = .N, items = sum(qty), mean_price = mean(price)), by = customer_id],
  top_k = function() {
    d <- setorder(read("ratings"), movieID, -timestamp)
    d[, place := rowid(movieID)][place <= 3]
  },
  unpivot = function() melt(read("sensors", drop = c("site", "state")), "id", variable.name = "measure")
)
