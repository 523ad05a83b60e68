package dev.quartet.internal.deploy;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

import dev.quartet.internal.support.Text;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

/**
 * The identity of something that code can declare.
 */
record Item(Kind kind, String group, String name) {

	static Item of(JobKey job) {
		return new Item(Kind.JOB, job.getGroup(), job.getName());
	}

	static Item of(TriggerKey trigger) {
		return new Item(Kind.TRIGGER, trigger.getGroup(), trigger.getName());
	}

	static Item calendar(String name) {
		return new Item(Kind.CALENDAR, "", name);
	}

	static Item read(ResultSet row) throws SQLException {
		return new Item(Kind.valueOf(row.getString("kind")), row.getString("item_group"), row.getString("item_name"));
	}

	List<String> values() {
		return List.of(kind.name(), group, name);
	}

	JobKey jobKey() {
		return new JobKey(name, group);
	}

	TriggerKey triggerKey() {
		return new TriggerKey(name, group);
	}

	@Override
	public String toString() {
		return Text.oneLine(kind.name().toLowerCase(Locale.ROOT) + " " + (group.isEmpty() ? name : group + "." + name));
	}

	/** In the order in which they are stored. */
	enum Kind {

		CALENDAR, JOB, TRIGGER

	}

}
