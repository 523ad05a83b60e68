package dev.quartet.sample.orders;

import java.time.Clock;

import dev.quartet.QuartzJob;
import dev.quartet.sample.ShopProperties;
import org.quartz.Job;
import org.quartz.JobExecutionContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Quartz job class. Each run gets a new instance, with its dependencies injected. */
@QuartzJob(name = "cleanup", description = "Expires orders that were never paid", every = "15m")
class Cleanup implements Job {

	private static final Logger logger = LoggerFactory.getLogger(Cleanup.class);

	private final Orders orders;

	private final ShopProperties shop;

	private final Clock clock;

	Cleanup(Orders orders, ShopProperties shop, Clock clock) {
		this.orders = orders;
		this.shop = shop;
		this.clock = clock;
	}

	@Override
	public void execute(JobExecutionContext context) {
		int expired = orders.expireUnpaid(clock.instant().minus(shop.expireAfter()));
		logger.info("Unpaid orders expired: {}", expired);
	}

}
