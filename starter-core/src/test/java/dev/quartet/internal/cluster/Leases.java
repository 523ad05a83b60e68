package dev.quartet.internal.cluster;

import java.time.Duration;

/**
 * Does to a lease what time and check-ins would.
 */
public final class Leases {

	private Leases() {
	}

	public static Lease unlimited() {
		return new Lease("local", System.nanoTime() + Long.MAX_VALUE / 2);
	}

	public static void runOut(Lease lease) {
		lease.extend(System.nanoTime());
	}

	public static void renew(Lease lease) {
		lease.extend(System.nanoTime() + Duration.ofHours(1).toNanos());
	}

}
