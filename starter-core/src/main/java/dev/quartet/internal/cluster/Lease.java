package dev.quartet.internal.cluster;

/**
 * One membership of a node, from joining to eviction. A node that rejoins has a new one,
 * so what it began under the old one stays refused.
 */
public final class Lease {

	private final String token;

	private volatile long validUntilNanos;

	private volatile boolean lost;

	Lease(String token, long validUntilNanos) {
		this.token = token;
		this.validUntilNanos = validUntilNanos;
	}

	public String token() {
		return token;
	}

	/** Returns whether it is too early for any peer to have evicted the node. */
	public boolean isValid() {
		return !lost && System.nanoTime() - validUntilNanos < 0;
	}

	/** Returns whether the membership is known to be over. */
	public boolean isLost() {
		return lost;
	}

	void extend(long untilNanos) {
		validUntilNanos = untilNanos;
	}

	void lose() {
		lost = true;
	}

}
