package dev.quartet.sample.shipping;

import java.util.Locale;
import java.util.Objects;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;

record Parcel(@Pattern(regexp = "[A-Z]{2}", message = "must be a two-letter code") String country,
		@Positive @Max(30_000) int grams) {

	Parcel {
		country = Objects.toString(country, "").strip().toUpperCase(Locale.ROOT);
	}

}
