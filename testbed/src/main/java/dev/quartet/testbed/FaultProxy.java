package dev.quartet.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A loopback proxy in front of a database, through which a test breaks the network. Give
 * each node its own to hit them separately.
 */
public final class FaultProxy implements AutoCloseable {

	private enum State {

		FORWARDING, SILENT, CUT, CLOSED

	}

	private final List<CommitTrap> armed = new CopyOnWriteArrayList<>();

	private final Set<ProxyLink> links = new HashSet<>();

	private final Database target;

	private final ServerSocket listener;

	private State state = State.FORWARDING;

	private FaultProxy(Database target, ServerSocket listener) {
		this.target = target;
		this.listener = listener;
	}

	public static FaultProxy start(Database target) {
		try {
			FaultProxy proxy = new FaultProxy(target, Loopback.listen(0));
			proxy.spawn("accept", proxy::acceptAll);
			return proxy;
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** Returns the database as reached through this proxy. */
	public Database database() {
		return target.onLoopback(listener.getLocalPort());
	}

	/** Closes all connections, and each new one as it arrives. */
	public synchronized void cut() {
		change(State.CUT);
		List.copyOf(links).forEach(ProxyLink::close);
	}

	/**
	 * Passes nothing on, not even that one side has closed. Connections stay open and new
	 * ones are accepted.
	 */
	public void silence() {
		change(State.SILENT);
	}

	/** Forwards again, beginning with whatever silence held back. Traps stay armed. */
	public void restore() {
		change(State.FORWARDING);
	}

	/**
	 * Lets the next matching transaction commit, then closes its connection in place of
	 * the server's reply. Other connections go on.
	 * @param text as described at {@link CommitTrap}
	 */
	public CommitTrap loseCommitReply(String text) {
		return arm(new CommitTrap(text, CommitTrap.Fault.LOSE_REPLY));
	}

	/**
	 * Calls {@link #silence()} just before the next matching transaction commits, which
	 * leaves it open on the server with all its locks.
	 * @param text as described at {@link CommitTrap}
	 */
	public CommitTrap silenceBeforeCommit(String text) {
		return arm(new CommitTrap(text, CommitTrap.Fault.SILENCE));
	}

	@Override
	public synchronized void close() {
		cut();
		change(State.CLOSED);
		ProxyLink.closeQuietly(listener);
	}

	private CommitTrap arm(CommitTrap trap) {
		armed.add(trap);
		return trap;
	}

	private synchronized void change(State next) {
		if (state != State.CLOSED) {
			state = next;
			notifyAll();
		}
	}

	private void acceptAll() {
		try {
			while (true) {
				admit(listener.accept());
			}
		}
		catch (IOException ex) {
			if (!listener.isClosed()) {
				throw new UncheckedIOException(ex);
			}
		}
	}

	private synchronized void admit(Socket client) {
		if (state == State.CUT || state == State.CLOSED) {
			ProxyLink.closeQuietly(client);
			return;
		}
		TransactionWatch watch = new TransactionWatch(armed);
		ProxyLink link = new ProxyLink(this, client,
				target.isPostgres() ? new PostgresProtocol(watch) : new MySqlProtocol(watch));
		links.add(link);
		spawn("requests", () -> link.serve(target));
	}

	synchronized void forget(ProxyLink link) {
		links.remove(link);
	}

	synchronized void awaitEndOfSilence() {
		try {
			while (state == State.SILENT) {
				wait();
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new IllegalStateException("Interrupted while silent", ex);
		}
	}

	void spawn(String duty, Runnable task) {
		Thread thread = new Thread(task, "fault-proxy-" + listener.getLocalPort() + "-" + duty);
		thread.setDaemon(true);
		thread.start();
	}

}
