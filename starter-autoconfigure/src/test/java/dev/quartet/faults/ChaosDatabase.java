package dev.quartet.faults;

import javax.sql.DataSource;

/**
 * All that a chaos run knows of its database: an empty one, on a server that it may stop.
 */
interface ChaosDatabase extends AutoCloseable {

	/** Returns direct connections, for the checker. */
	DataSource dataSource();

	/** Returns Spring Boot's properties for a direct connection. */
	String[] properties();

	/** Returns a new way to the database, for one node. It is closed with this. */
	Link newLink();

	void stop();

	void startAgain();

	@Override
	void close();

	/** A node's network. */
	interface Link {

		/** Returns Spring Boot's properties for a connection through this link. */
		String[] properties();

		void cut();

		void silence();

		void restore();

		/**
		 * Lets the next transaction that mentions this text commit, and drops the reply.
		 * A link that can't read the protocol drops its connections at once instead.
		 */
		default void loseCommitReply(String text) {
			cut();
			restore();
		}

	}

}
