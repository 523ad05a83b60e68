package dev.quartet.cluster;

import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.jdbc.Work;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import org.quartz.JobPersistenceException;

/**
 * Spreads news to this node at once, and on PostgreSQL to its peers by NOTIFY. That
 * statement serializes commits, so it is never part of a working transaction: it follows
 * the commit, and news that arrives in quick succession is merged.
 */
public final class Broadcaster {

	private static final long GAP_MILLIS = 10;

	private final Database database;

	private final String channel;

	private final String sender = Long.toHexString(new SecureRandom().nextLong()) + " ";

	private final AtomicReference<News> unsent = new AtomicReference<>(News.NONE);

	private final List<Consumer<News>> subscribers = new CopyOnWriteArrayList<>();

	private final BackgroundLoop loop;

	public Broadcaster(Database database, BackgroundLoops loops) {
		this.database = database;
		this.channel = database.channel();
		this.loop = loops.add("notifier", () -> {
			if (flush()) {
				Thread.sleep(GAP_MILLIS);
			}
			return Duration.ofMinutes(1);
		});
	}

	public void subscribe(Consumer<News> subscriber) {
		subscribers.add(subscriber);
	}

	/** Spreads the news once the session's transaction has committed. */
	public void announce(Session session, News news) {
		if (!news.equals(News.NONE)) {
			session.afterCommit(() -> {
				deliver(news);
				unsent.accumulateAndGet(news, News::and);
				loop.wake();
			});
		}
	}

	/** Sends what is unsent, and returns whether there was anything. */
	public boolean flush() throws SQLException, JobPersistenceException {
		News news = Objects.requireNonNull(unsent.getAndSet(News.NONE));
		if (news.equals(News.NONE) || !database.carriesNews()) {
			return false;
		}
		return database.statement(Patience.BRIEF, Work.of((session) -> {
			session.unlessCommitted(() -> unsent.accumulateAndGet(news, News::and));
			session.sql("notify").with("channel", channel).with("message", sender + news.encode()).strings();
		}));
	}

	String channel() {
		return channel;
	}

	void receive(String message) {
		if (!message.startsWith(sender)) {
			deliver(News.decode(message.substring(message.indexOf(' ') + 1)));
		}
	}

	void deliver(News news) {
		subscribers.forEach((subscriber) -> subscriber.accept(news));
	}

}
