package dev.quartet.internal.definition;

import java.util.List;
import java.util.Map;

import org.quartz.Calendar;
import org.quartz.JobDetail;
import org.quartz.Trigger;

/**
 * Jobs, triggers and calendars from an application's code.
 */
public record Declarations(List<JobDetail> jobs, List<Trigger> triggers, Map<String, Calendar> calendars) {

}
