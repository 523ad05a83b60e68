package dev.quartet.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.context.ConfigurableApplicationContext;

/**
 * A JVM with some of Quartet's nodes, which a {@link WorkerProcess} drives.
 */
public final class NodeHost {

	private final List<ConfigurableApplicationContext> nodes = new ArrayList<>();

	private Ledger ledger = new Ledger(0, 0);

	private int reported;

	private NodeHost() {
	}

	@SuppressWarnings("FutureReturnValueIgnored") // The reports end with the JVM.
	public static void main(String[] args) throws IOException {
		NodeHost host = new NodeHost();
		Executors.newSingleThreadScheduledExecutor().scheduleWithFixedDelay(host::report, 0, 5, TimeUnit.MILLISECONDS);
		BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
		try {
			for (String line = input.readLine(); line != null; line = input.readLine()) {
				System.out.println("ok " + host.answer(line.split(" ", 2)));
			}
		}
		catch (RuntimeException | SchedulerException ex) {
			ex.printStackTrace(System.err);
		}
		System.exit(0);
	}

	private Object answer(String[] command) throws SchedulerException {
		switch (command[0]) {
			case "open" -> {
				open(JsonMapper.shared().readValue(command[1], new TypeReference<>() {
				}));
				return System.nanoTime();
			}
			case "start" -> {
				for (ConfigurableApplicationContext node : nodes) {
					node.getBean(Scheduler.class).start();
				}
			}
			case "collect" -> {
				return ledger.takeEncoded();
			}
			default -> {
				nodes.forEach(ConfigurableApplicationContext::close);
				nodes.clear();
			}
		}
		return "";
	}

	private synchronized void open(WorkerProcess.Setup<Settings> setup) {
		ledger = new Ledger(setup.workload().runs(), setup.workload().failEvery());
		reported = 0;
		for (int i = 0; i < setup.settings().nodes(); i++) {
			nodes.add(NodeApplication.builder(setup.database(), ledger, setup.settings().properties()).run());
		}
	}

	private synchronized void report() {
		int total = ledger.total();
		if (total > reported) {
			System.out.println("started " + (total - reported) + " " + ledger.lastStartNanos());
			reported = total;
		}
	}

	record Settings(int nodes, List<String> properties) {
	}

}
