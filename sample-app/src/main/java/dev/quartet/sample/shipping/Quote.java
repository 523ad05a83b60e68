package dev.quartet.sample.shipping;

record Quote(String country, int cents) {
}
