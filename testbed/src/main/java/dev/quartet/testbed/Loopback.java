package dev.quartet.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** The only address on which the testbed listens. */
final class Loopback {

	static final String HOST = "127.0.0.1";

	private static final int ATTEMPTS = 100;

	private Loopback() {
	}

	static ServerSocket listen(int port) throws IOException {
		ServerSocket socket = new ServerSocket();
		try {
			socket.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] { 127, 0, 0, 1 }), port), 512);
			return socket;
		}
		catch (IOException ex) {
			socket.close();
			throw ex;
		}
	}

	/**
	 * Finds a port below the ephemeral range, where no outgoing connection can take it
	 * while its server is down.
	 */
	static int freePort() {
		for (int attempt = 1;; attempt++) {
			try (ServerSocket socket = listen(ThreadLocalRandom.current().nextInt(15_000, 32_000))) {
				return socket.getLocalPort();
			}
			catch (IOException ex) {
				if (!(ex instanceof BindException) || attempt == ATTEMPTS) {
					throw new UncheckedIOException("Found no free port on " + HOST, ex);
				}
			}
		}
	}

}
