package dev.quartet.internal.cluster;

import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.support.BackgroundLoop;
import dev.quartet.internal.support.BackgroundLoops;
import org.quartz.JobPersistenceException;

/**
 * Delivers notifications to this node at once, and on PostgreSQL to its peers by NOTIFY.
 * That statement serializes commits, so it is sent after the commit, and notifications in
 * quick succession are merged.
 */
public final class Notifier {

	private static final long GAP_MILLIS = 10;

	/** The sender, the worker that looks first, and the notification. */
	private static final Pattern MESSAGE = Pattern.compile("(\\w+) (\\d{1,9}) (.*)");

	private final Database database;

	private final String channel;

	private final WakeOrder order;

	private final String sender = Long.toHexString(new SecureRandom().nextLong());

	private final AtomicReference<Notification> unsent = new AtomicReference<>(Notification.NONE);

	private final List<Subscriber> subscribers = new CopyOnWriteArrayList<>();

	private final BackgroundLoop loop;

	public Notifier(Database database, WakeOrder order, BackgroundLoops loops) {
		this.order = order;
		this.database = database;
		this.channel = database.channel();
		this.loop = loops.add("notifier", () -> {
			if (flush()) {
				Thread.sleep(GAP_MILLIS);
			}
			return Duration.ofMinutes(1);
		});
	}

	public void subscribe(Subscriber subscriber) {
		subscribers.add(subscriber);
	}

	/** Sends the notification once the session's transaction has committed. */
	public void announce(Session session, Notification notification) {
		if (!notification.equals(Notification.NONE)) {
			session.afterCommit(() -> {
				deliver(notification);
				unsent.accumulateAndGet(notification, Notification::and);
				loop.wake();
			});
		}
	}

	/** Sends what is unsent, and returns whether there was anything. */
	public boolean flush() throws SQLException, JobPersistenceException {
		Notification notification = Objects.requireNonNull(unsent.getAndSet(Notification.NONE));
		if (notification.equals(Notification.NONE) || !database.carriesNotifications()) {
			return false;
		}
		return database.statement(Timeouts.MEDIUM, SqlWork.of((session) -> {
			session.unlessCommitted(() -> unsent.accumulateAndGet(notification, Notification::and));
			session.sql("SELECT pg_notify(:channel, :message)")
				.with("channel", channel)
				.with("message", sender + " " + order.first() + " " + notification.encode())
				.strings();
		}));
	}

	String channel() {
		return channel;
	}

	void receive(String message) {
		Matcher parts = MESSAGE.matcher(message);
		if (!parts.matches()) {
			deliver(Notification.ANYTHING);
		}
		else if (!parts.group(1).equals(sender)) {
			deliver(Notification.decode(parts.group(3)), order.delayMillis(Integer.parseInt(parts.group(2))));
		}
	}

	void deliver(Notification notification) {
		deliver(notification, 0);
	}

	private void deliver(Notification notification, long delayMillis) {
		subscribers.forEach((subscriber) -> subscriber.accept(notification, delayMillis));
	}

	/** Receives this node's notifications and its peers'. */
	@FunctionalInterface
	public interface Subscriber {

		/** The delay is this node's in the {@link WakeOrder}. */
		void accept(Notification notification, long delayMillis);

	}

}
