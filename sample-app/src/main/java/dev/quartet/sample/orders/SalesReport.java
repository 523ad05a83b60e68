package dev.quartet.sample.orders;

import java.math.BigDecimal;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Plain Spring scheduling. {@code quartet.scheduled.clustered} makes it run once per
 * cluster instead of once per node.
 */
@Component
class SalesReport {

	private static final Logger logger = LoggerFactory.getLogger(SalesReport.class);

	private final Orders orders;

	SalesReport(Orders orders) {
		this.orders = orders;
	}

	@Scheduled(fixedRateString = "${shop.sales-report-every}")
	void log() {
		logger.info("Sales so far: EUR {}", BigDecimal.valueOf(orders.centsEarned(), 2));
	}

}
