/**
 * Real databases, processes and faults for the tests, the sample and the benchmarks.
 */
@NullMarked
package dev.quartet.testbed;

import org.jspecify.annotations.NullMarked;
