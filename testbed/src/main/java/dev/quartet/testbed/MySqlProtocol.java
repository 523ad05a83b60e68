package dev.quartet.testbed;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

/**
 * The client protocol of MySQL and MariaDB. Transactions are followed by what a JDBC
 * driver sends, so that no result needs to be understood. The SQL of a statement that the
 * server prepares is seen only when it is prepared; by default the drivers send it each
 * time.
 */
final class MySqlProtocol implements Protocol {

	/**
	 * Three bytes of length, the lowest first, and the packet's number in its exchange.
	 */
	private static final int HEADER_BYTES = 4;

	private static final byte QUERY = 3;

	private static final byte GREETING = 10;

	/** In a greeting, from the end of the server's version to its capabilities. */
	private static final int CAPABILITIES_OFFSET = 14;

	private static final int COMPRESSION = 0x20;

	private static final int TLS = 0x800;

	/** What MySQL's driver puts before the SQL, to say that it has no attributes. */
	private static final String NO_ATTRIBUTES = "\0\1";

	private static final Pattern AUTO_COMMIT = Pattern.compile("SET\\s(?:.*,)?\\s*autocommit\\s*=\\s*([01])",
			Pattern.CASE_INSENSITIVE);

	private static final Pattern END = Pattern.compile("COMMIT|ROLLBACK", Pattern.CASE_INSENSITIVE);

	private final TransactionWatch watch;

	private final @Nullable String reportedVersion;

	private boolean greeted;

	private boolean autoCommit = true;

	MySqlProtocol(TransactionWatch watch, @Nullable String reportedVersion) {
		this.watch = watch;
		this.reportedVersion = reportedVersion;
	}

	@Override
	public WireMessage readRequest(DataInputStream in) throws IOException {
		return read(in);
	}

	@Override
	public WireMessage readReply(DataInputStream in) throws IOException {
		WireMessage reply = read(in);
		if (!greeted && reply.body()[0] == GREETING) {
			ByteBuffer greeting = ByteBuffer.wrap(reply.body()).order(ByteOrder.LITTLE_ENDIAN);
			int at = reply.text().indexOf('\0') + CAPABILITIES_OFFSET;
			greeting.putShort(at, (short) (greeting.getShort(at) & ~(TLS | COMPRESSION)));
			if (reportedVersion != null) {
				reply = withVersion(reply, reportedVersion);
			}
		}
		greeted = true;
		return reply;
	}

	@Override
	public @Nullable CommitTrap onRequest(WireMessage request) {
		boolean beginsCommand = request.header()[HEADER_BYTES - 1] == 0 && request.body().length > 0;
		if (!beginsCommand || request.body()[0] != QUERY) {
			return autoCommit ? null : watch.onStatement("", request.text());
		}
		String text = request.text();
		String sql = text.substring(text.startsWith(NO_ATTRIBUTES, 1) ? 1 + NO_ATTRIBUTES.length() : 1);
		CommitTrap trap = autoCommit ? null : watch.onStatement(sql, "");
		Matcher mode = AUTO_COMMIT.matcher(sql);
		if (mode.lookingAt()) {
			autoCommit = mode.group(1).equals("1");
		}
		if (autoCommit || END.matcher(sql).matches()) {
			watch.onEndOfTransaction();
		}
		return trap;
	}

	/** The answer is one packet, and drivers have read all others before they commit. */
	@Override
	public boolean onReply(WireMessage reply) {
		return true;
	}

	private static WireMessage withVersion(WireMessage greeting, String version) {
		byte[] text = version.getBytes(StandardCharsets.US_ASCII);
		int end = greeting.text().indexOf('\0');
		int rest = greeting.body().length - end;
		byte[] body = ByteBuffer.allocate(1 + text.length + rest)
			.put(GREETING)
			.put(text)
			.put(greeting.body(), end, rest)
			.array();
		return new WireMessage(
				ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(body.length).array(), body);
	}

	private static WireMessage read(DataInputStream in) throws IOException {
		byte[] header = WireMessage.readBytes(in, HEADER_BYTES);
		int length = ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt() & 0xFFFFFF;
		return new WireMessage(header, WireMessage.readBytes(in, length));
	}

}
