package dev.quartet.sample;

import java.time.Duration;

import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The shop's own settings.
 *
 * @param remindAfter how long after an order its customer is reminded to pay
 * @param expireAfter how long an order may stay unpaid
 * @param quoteTimeout how long a caller waits for a shipping quote
 * @param mailFailureRate the share of mails that the pretend mail server refuses
 */
@ConfigurationProperties("shop")
public record ShopProperties(Duration remindAfter, Duration expireAfter, Duration quoteTimeout,
		double mailFailureRate) {
}
