package dev.quartet.testbed;

import java.io.DataInputStream;
import java.io.IOException;

import org.jspecify.annotations.Nullable;

/**
 * As much of a database's protocol as traps need, for one connection. They have to read
 * the traffic, so encryption is declined. By default the drivers go on without it.
 */
interface Protocol {

	WireMessage readRequest(DataInputStream in) throws IOException;

	WireMessage readReply(DataInputStream in) throws IOException;

	/** Returns the answer to a request that the server must not see, if this is one. */
	default byte @Nullable [] refusalOf(WireMessage request) {
		return null;
	}

	/** Returns the trap that this request springs, if any, and disarms it. */
	@Nullable CommitTrap onRequest(WireMessage request);

	/** Returns whether an answer to a {@code COMMIT} would be complete with this. */
	boolean onReply(WireMessage reply);

}
