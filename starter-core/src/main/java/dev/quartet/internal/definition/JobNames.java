package dev.quartet.internal.definition;

import java.util.ArrayList;
import java.util.List;

import org.quartz.JobKey;
import org.quartz.utils.Key;

/**
 * A job's name as people write it: {@code name}, or {@code group.name} outside Quartz's
 * default group.
 */
public final class JobNames {

	private JobNames() {
	}

	public static String of(JobKey job) {
		return Key.DEFAULT_GROUP.equals(job.getGroup()) ? job.getName() : job.toString();
	}

	/** Returns the keys that a name may stand for, the likeliest first. */
	public static List<JobKey> candidates(String name) {
		List<JobKey> keys = new ArrayList<>(List.of(new JobKey(name)));
		for (int dot = name.indexOf('.', 1); dot > 0; dot = name.indexOf('.', dot + 1)) {
			keys.add(new JobKey(name.substring(dot + 1), name.substring(0, dot)));
		}
		return keys;
	}

}
