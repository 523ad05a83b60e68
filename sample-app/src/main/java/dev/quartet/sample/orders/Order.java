package dev.quartet.sample.orders;

import java.math.BigDecimal;

record Order(String id, String email, long cents, Status status) {

	BigDecimal euros() {
		return BigDecimal.valueOf(cents, 2);
	}

	enum Status {

		PLACED, PAID, INVOICED, EXPIRED

	}

}
