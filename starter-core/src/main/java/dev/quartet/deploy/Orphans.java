package dev.quartet.deploy;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

import dev.quartet.cluster.News;
import dev.quartet.firing.Node;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.Tables;
import dev.quartet.rows.TriggerDetails;
import dev.quartet.rows.TriggerRows;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.quartz.SimpleTrigger;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks after what no live node declares any more. An orphaned trigger loses its next
 * fire time and keeps its state, so a rollback brings it back as it was, paused or not.
 */
final class Orphans {

	private static final Logger logger = LoggerFactory.getLogger(Orphans.class);

	private final Node node;

	private final Tables tables;

	private final Fingerprints fingerprints;

	private final Updates updates;

	private final Duration keep;

	Orphans(Node node, Fingerprints fingerprints, Updates updates, Duration keep) {
		this.node = node;
		this.tables = node.tables();
		this.fingerprints = fingerprints;
		this.updates = updates;
		this.keep = keep;
	}

	/** Marks an undeclared item, or removes it once it has been kept for long enough. */
	void retire(Session session, Applied applied, long now) throws SQLException, JobPersistenceException {
		Item item = applied.item();
		if (applied.orphanedAt() == null) {
			mark(session, applied, now);
		}
		else if (now - applied.orphanedAt() >= keep.toMillis() && remove(session, item)) {
			forget(session, item);
			session.afterCommit(() -> logger.info("Removed the orphaned {}", item));
		}
	}

	void revive(Session session, Applied applied) throws SQLException {
		Item item = applied.item();
		if (applied.next() != null && isSilenced(session, item.triggerKey())) {
			setNext(session, item.triggerKey(), applied.next());
			node.broadcaster().announce(session, News.due(applied.next()));
		}
		setOrphaned(session, item, null, null);
	}

	private void mark(Session session, Applied applied, long now) throws SQLException, JobPersistenceException {
		Item item = applied.item();
		Long next = null;
		if (item.kind() == Item.Kind.TRIGGER) {
			for (TriggerRows.Locked locked : tables.triggers().lock(session, List.of(item.triggerKey()))) {
				if (wasRescheduled(session, applied)) {
					forget(session, item);
					return;
				}
				next = locked.next();
				setNext(session, locked.key(), null);
			}
		}
		setOrphaned(session, item, now, next);
		session.afterCommit(() -> logger
			.warn("No live node declares the {}. It is orphaned, and is removed after {} days", item, keep.toDays()));
	}

	/** What the application has since scheduled under the same key is its own. */
	private boolean wasRescheduled(Session session, Applied applied) throws SQLException, JobPersistenceException {
		OperableTrigger stored = updates.readable(session, applied.item().triggerKey());
		// Firing changes the count of a finite trigger, and who knows what in a custom
		// one.
		boolean stable = stored != null && !(stored instanceof SimpleTrigger simple && simple.getRepeatCount() >= 0)
				&& !(TriggerDetails.of(stored, tables.blobs()) instanceof TriggerDetails.Custom);
		return stored != null && stable && !fingerprints.of(stored).equals(applied.version().fingerprint());
	}

	private boolean remove(Session session, Item item) throws SQLException, JobPersistenceException {
		switch (item.kind()) {
			case TRIGGER -> {
				if (isSilenced(session, item.triggerKey())) {
					tables.removals().removeTriggers(session, List.of(item.triggerKey()));
				}
				return true;
			}
			case JOB -> {
				return tables.removals().removeIdleJob(session, item.jobKey());
			}
			default -> {
				boolean inUse = tables.calendars().isInUse(session, item.name());
				if (!inUse) {
					tables.calendars().remove(session, item.name());
				}
				return !inUse;
			}
		}
	}

	private boolean isSilenced(Session session, TriggerKey key) throws SQLException {
		return tables.triggers().lock(session, List.of(key)).stream().anyMatch((row) -> row.next() == null);
	}

	private static void setNext(Session session, TriggerKey key, @Nullable Long next) throws SQLException {
		session.sql("set-next-fire-time").key(key).with("next", next).update();
	}

	private static void setOrphaned(Session session, Item item, @Nullable Long since, @Nullable Long next)
			throws SQLException {
		item.bind(session.sql("set-orphaned")).with("since", since).with("next", next).update();
	}

	private static void forget(Session session, Item item) throws SQLException {
		item.bind(session.sql("delete-declaration")).update();
	}

}
