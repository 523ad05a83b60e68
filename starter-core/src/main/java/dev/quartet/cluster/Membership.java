package dev.quartet.cluster;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

import dev.quartet.ConfigurationException;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Patience;
import dev.quartet.jdbc.Session;
import dev.quartet.jdbc.Work;
import dev.quartet.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins and leaves the cluster, evicts silent peers, and fences off writes that come from
 * a lost membership.
 */
public final class Membership {

	private static final Logger logger = LoggerFactory.getLogger(Membership.class);

	private static final long WATCH_MILLIS = 100;

	private final Database database;

	private final NodeSettings node;

	private final DatabaseClock clock = new DatabaseClock();

	private volatile Lease lease = new Lease("", System.nanoTime());

	private volatile long steadySinceNanos = System.nanoTime();

	private String lastToken = "";

	public Membership(Database database, NodeSettings node) {
		this.database = database;
		this.node = node;
	}

	public Lease lease() {
		return lease;
	}

	public DatabaseClock clock() {
		return clock;
	}

	public NodeSettings node() {
		return node;
	}

	/**
	 * Returns since when this node's peers have had the same chance to check in as it.
	 */
	long steadySinceNanos() {
		return steadySinceNanos;
	}

	void steadySince(long nanos) {
		steadySinceNanos = nanos;
	}

	/**
	 * Joins. If the id is taken, this watches its holder until it either checks in or has
	 * been silent for long enough to be evicted.
	 */
	public void join() throws SQLException, JobPersistenceException, InterruptedException {
		Member firstSeen = null;
		long firstSeenNanos = 0;
		while (!tryJoin()) {
			Member holder = database.transaction(Patience.BRIEF, this::members)
				.stream()
				.filter((member) -> member.id().equals(node.id()))
				.findFirst()
				.orElse(null);
			if (holder == null) {
				continue;
			}
			if (firstSeen == null) {
				firstSeen = holder;
				firstSeenNanos = System.nanoTime();
			}
			if (holder.lastCheckIn() != firstSeen.lastCheckIn()) {
				throw new ConfigurationException(
						"Another live node has the instance id '" + Text.oneLine(node.id()) + "'.",
						"Give each node its own org.quartz.scheduler.instanceId, or remove the property.");
			}
			long watchedMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - firstSeenNanos);
			if (holder.millisLeft() < 0 || watchedMillis > holder.timeout()) {
				evict(holder, null);
			}
			else {
				Thread.sleep(WATCH_MILLIS);
			}
		}
	}

	public void leave() throws SQLException, JobPersistenceException {
		Lease left = lease;
		left.lose();
		database.transaction(Patience.BRIEF, Work.of((session) -> remove(session, left.token())));
	}

	public List<Member> members(Session session) throws SQLException {
		return session.sql("members").list(Member::read);
	}

	/**
	 * Makes sure that the membership exists and outlasts the session's transaction.
	 * @throws LeaseLostException if it is over
	 */
	public Standing fence(Session session, Lease claimed) throws SQLException, LeaseLostException {
		long asked = System.nanoTime();
		Optional<Standing> standing = claimed.isLost() ? Optional.empty()
				: session.sql("fence")
					.with("node", node.id())
					.with("token", claimed.token())
					.first((row) -> new Standing(row.getLong("now"), row.getBoolean("has_stock_nodes")));
		if (standing.isEmpty()) {
			claimed.lose();
			throw new LeaseLostException();
		}
		clock.observe(standing.get().now(), asked);
		return standing.get();
	}

	/** Confirms a membership. It asks the database only once the lease has run out. */
	public void confirm(Lease claimed) throws SQLException, JobPersistenceException {
		if (!claimed.isValid()) {
			database.transaction(Patience.BRIEF, (session) -> fence(session, claimed));
		}
	}

	/**
	 * Removes a member, unless it has checked in since it was read.
	 * @param judge the membership of the evicting node, if it has joined
	 */
	public void evict(Member member, @Nullable Lease judge) throws SQLException, JobPersistenceException {
		boolean evicted = database.transaction(Patience.BRIEF, (session) -> {
			if (judge != null) {
				fence(session, judge);
				// An outage may have come between the verdict and this connection.
				if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - steadySinceNanos) < member.timeout()) {
					return false;
				}
			}
			int deleted = session.sql("delete-silent-check-in")
				.with("node", member.id())
				.with("lastCheckIn", member.lastCheckIn())
				.update();
			if (deleted > 0 && member.token() != null) {
				database.endTransactionsOf(session, member.token());
				session.sql("delete-node").with("node", member.id()).update();
			}
			return deleted > 0;
		});
		if (evicted) {
			logger.warn("Node {} has not checked in for over {} ms and is no longer a member",
					Text.oneLine(member.id()), member.timeout());
		}
	}

	private boolean tryJoin() throws SQLException, JobPersistenceException {
		// A join whose acknowledgement was lost may have left a row.
		String former = lastToken;
		database.transaction(Patience.BRIEF, Work.of((session) -> remove(session, former)));
		String token = UUID.randomUUID().toString();
		lastToken = token;
		long asked = System.nanoTime();
		boolean joined = database.transaction(Patience.BRIEF, (session) -> insert(session, token));
		if (joined) {
			database.actAs(token);
			lease = new Lease(token, asked + node.leaseTime().toNanos());
		}
		return joined;
	}

	private boolean insert(Session session, String token) throws SQLException {
		int inserted = session.sql("insert-check-in")
			.with("node", node.id())
			.with("interval", node.checkInInterval().toMillis())
			.update();
		if (inserted == 0) {
			return false;
		}
		session.sql("delete-node").with("node", node.id()).update();
		session.sql("insert-node")
			.with("node", node.id())
			.with("token", token)
			.with("timeout", node.timeout().toMillis())
			.with("threads", node.threads())
			.with("onlyJobs", node.onlyJobs().isEmpty() ? null : String.join("\n", node.onlyJobs()))
			.update();
		// What an earlier membership left under this id is for recovery, not for this
		// one.
		session.sql("disown-firings").with("node", node.id()).update();
		long asked = System.nanoTime();
		clock.observe(session.sql("current-time").number(), asked);
		return true;
	}

	private void remove(Session session, String token) throws SQLException {
		if (session.sql("delete-own-check-in").with("node", node.id()).with("token", token).update() > 0) {
			session.sql("delete-node").with("node", node.id()).update();
		}
	}

	/**
	 * What a member learns at the start of a transaction.
	 *
	 * @param now the database's time
	 * @param hasStockNodes whether nodes of stock Quartz share the scheduler
	 */
	public record Standing(long now, boolean hasStockNodes) {

	}

}
