package dev.quartet.benchmarks;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Tag("fast")
class LedgerTests {

	private final Ledger ledger = new Ledger(2, 0);

	@Test
	void acceptsEachRunOnce() {
		ledger.mark(0);
		ledger.mark(1);
		ledger.checkOnce(2);
		assertThat(ledger.total()).isEqualTo(2);
	}

	@Test
	void refusesARepeatThatHidesAMissingRunInTheTotal() {
		ledger.mark(0);
		ledger.mark(0);
		assertThatThrownBy(() -> ledger.checkOnce(2)).hasMessage("1 runs are missing and 1 ran twice");
	}

	@Test
	void expectsARetryOfARunThatFailsOnce() {
		Ledger failing = new Ledger(2, 10);
		assertThatThrownBy(() -> failing.mark(0)).hasMessage("The partner did not answer");
		failing.mark(1);
		assertThatThrownBy(() -> failing.checkOnce(2)).hasMessage("1 runs are missing and 0 ran twice");
		failing.mark(0);
		failing.checkOnce(2);
		assertThat(failing.total()).isEqualTo(2);
	}

	@Test
	void refusesARunThatTwoProcessesHaveStarted() {
		Ledger other = new Ledger(2, 0);
		other.mark(0);
		other.mark(1);
		ledger.mark(1);
		ledger.merge(other.takeEncoded());
		assertThatThrownBy(() -> ledger.checkOnce(2)).hasMessage("0 runs are missing and 1 ran twice");
	}

}
