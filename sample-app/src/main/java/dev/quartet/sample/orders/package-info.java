/**
 * Orders, and the jobs that see them through: receipts, reminders, invoices and clean-up.
 */
@NullMarked
package dev.quartet.sample.orders;

import org.jspecify.annotations.NullMarked;
