package dev.quartet.dashboard.internal.view;

import java.util.Map;
import java.util.TreeMap;

import org.quartz.JobDataMap;

import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/**
 * Shows job data as text, without Quartet's own entries.
 */
final class JobDataView {

	private static final int MAX_ENTRIES = 200;

	private static final int MAX_LENGTH = 4_000;

	private JobDataView() {
	}

	static Map<String, String> of(JobDataMap data) {
		Map<String, String> shown = new TreeMap<>();
		data.entrySet()
			.stream()
			.filter((entry) -> !entry.getKey().startsWith("QUARTET_"))
			.limit(MAX_ENTRIES)
			.forEach((entry) -> shown.put(entry.getKey(),
					StringUtils.truncate(ObjectUtils.nullSafeToString(entry.getValue()), MAX_LENGTH)));
		return shown;
	}

}
