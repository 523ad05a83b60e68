package dev.quartet.testbed;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** One message of a database's protocol: a header that gives the length, and a body. */
@SuppressWarnings("ArrayRecordComponent")
record WireMessage(byte[] header, byte[] body) {

	static byte[] readBytes(DataInputStream in, int length) throws IOException {
		byte[] bytes = in.readNBytes(Math.max(0, length));
		if (bytes.length != length) {
			throw new EOFException("Incomplete message");
		}
		return bytes;
	}

	void writeTo(OutputStream out) throws IOException {
		out.write(header);
		out.write(body);
	}

	String text() {
		return new String(body, StandardCharsets.UTF_8);
	}

}
