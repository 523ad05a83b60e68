package dev.quartet.benchmarks;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Tag("fast")
class LedgerTests {

	private final Ledger ledger = new Ledger(2);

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

}
