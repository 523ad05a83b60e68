package dev.quartet;

/**
 * Whether runs of one job may go on at the same time, anywhere in the cluster.
 */
public enum Overlap {

	/** Jobs that take a payload may overlap, and others may not. */
	DEFAULT,

	/** Runs start whenever they are due. */
	ALLOW,

	/** A run waits until the one before it has ended. */
	FORBID

}
