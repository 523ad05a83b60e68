package dev.quartet.testbed;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;

import org.jspecify.annotations.Nullable;

/** One connection through a {@link FaultProxy}, with a thread for each direction. */
final class ProxyLink {

	private final Socket server = new Socket();

	private final FaultProxy proxy;

	private final Socket client;

	private final TransactionWatch watch;

	private volatile @Nullable CommitTrap losingReply;

	ProxyLink(FaultProxy proxy, Socket client, TransactionWatch watch) {
		this.proxy = proxy;
		this.client = client;
		this.watch = watch;
	}

	void serve(Database target) {
		if (!target.isPostgres()) {
			relay(target);
			return;
		}
		untilDisconnected(() -> {
			DataInputStream in = input(client);
			WireMessage opening = declineEncryption(in);
			proxy.awaitEndOfSilence();
			server.connect(new InetSocketAddress(InetAddress.getAllByName(target.host())[0], target.port()));
			DataOutputStream out = output(server);
			proxy.spawn("replies", () -> untilDisconnected(this::forwardReplies));
			forward(opening, in, out);
			forwardRequests(in, out);
		});
	}

	/** Passes bytes on unread, so no trap springs. */
	private void relay(Database target) {
		untilDisconnected(() -> {
			proxy.awaitEndOfSilence();
			server.connect(new InetSocketAddress(InetAddress.getAllByName(target.host())[0], target.port()));
			proxy.spawn("replies", () -> untilDisconnected(() -> copy(server, client)));
			copy(client, server);
		});
	}

	private void copy(Socket from, Socket to) throws IOException {
		to.setTcpNoDelay(true);
		byte[] buffer = new byte[16 * 1024];
		for (int length = from.getInputStream().read(buffer); length >= 0; length = from.getInputStream()
			.read(buffer)) {
			proxy.awaitEndOfSilence();
			to.getOutputStream().write(buffer, 0, length);
		}
	}

	// Traps have to read the traffic. By default the driver goes on unencrypted.
	private WireMessage declineEncryption(DataInputStream in) throws IOException {
		WireMessage opening = WireMessage.readOpening(in);
		while (opening.asksForEncryption()) {
			proxy.awaitEndOfSilence();
			client.getOutputStream().write('N');
			opening = WireMessage.readOpening(in);
		}
		return opening;
	}

	private void forwardRequests(DataInputStream in, DataOutputStream out) throws IOException {
		while (true) {
			WireMessage request = WireMessage.read(in);
			proxy.awaitEndOfSilence();
			CommitTrap trap = watch.onRequest(request);
			if (trap != null) {
				spring(trap);
			}
			forward(request, in, out);
		}
	}

	private void spring(CommitTrap trap) {
		if (trap.fault() == CommitTrap.Fault.SILENCE) {
			proxy.silence();
			trap.markSprung();
		}
		else {
			losingReply = trap;
		}
	}

	private void forwardReplies() throws IOException {
		DataInputStream in = input(server);
		DataOutputStream out = output(client);
		while (true) {
			WireMessage reply = WireMessage.read(in);
			boolean ready = reply.type() == WireMessage.READY_FOR_QUERY;
			if (ready) {
				watch.onReadyForQuery(reply);
			}
			CommitTrap trap = losingReply;
			if (trap == null) {
				forward(reply, in, out);
			}
			else if (ready) {
				trap.markSprung();
				return;
			}
		}
	}

	private void forward(WireMessage message, DataInputStream in, DataOutputStream out) throws IOException {
		proxy.awaitEndOfSilence();
		message.writeTo(out);
		if (in.available() == 0) {
			out.flush();
		}
	}

	private void untilDisconnected(Traffic traffic) {
		try {
			traffic.run();
		}
		catch (IOException ex) {
			// One side has gone, which is how every connection ends.
		}
		finally {
			proxy.awaitEndOfSilence();
			close();
		}
	}

	void close() {
		closeQuietly(client);
		closeQuietly(server);
		proxy.forget(this);
	}

	static void closeQuietly(Closeable socket) {
		try {
			socket.close();
		}
		catch (IOException ex) {
			// A socket that fails to close is unusable all the same.
		}
	}

	private static DataInputStream input(Socket socket) throws IOException {
		return new DataInputStream(new BufferedInputStream(socket.getInputStream()));
	}

	private static DataOutputStream output(Socket socket) throws IOException {
		socket.setTcpNoDelay(true);
		return new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
	}

	private interface Traffic {

		void run() throws IOException;

	}

}
