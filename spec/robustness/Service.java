import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.codec.string.StringEncoder;
import java.io.*;
import java.lang.reflect.Proxy;
import java.net.*;
import java.nio.ByteBuffer;
import java.sql.*;
import java.util.concurrent.*;
import java.util.function.*;

/** A Netty server that keeps its messages in H2. Everything that a round makes is garbage by its end. */
public class Service {
    static final int CLIENTS = 3, MESSAGES = 10, KEYS = 500;
    static final Connection database = connect();
    static final EventLoopGroup serverThreads = new NioEventLoopGroup(1);
    static final SocketAddress address = new ServerBootstrap().group(serverThreads).channel(NioServerSocketChannel.class)
        .childHandler(lines((channel, line) -> channel.writeAndFlush(store(line) + "\n")))
        .bind(InetAddress.getLoopbackAddress(), 0).syncUninterruptibly().channel().localAddress();
    static int rounds, stored;

    static Connection connect() {
        try {
            return DriverManager.getConnection("jdbc:h2:./store;CACHE_SIZE=1024;RETENTION_TIME=0;"
                + "INIT=create table if not exists notes (id int primary key, note varchar)");
        } catch (SQLException e) { throw new IllegalStateException(e); }
    }

    static ChannelInitializer<Channel> lines(BiConsumer<Channel, String> receiver) {
        return new ChannelInitializer<>() {
            @Override protected void initChannel(Channel channel) {
                channel.pipeline().addLast(new LineBasedFrameDecoder(1 << 16), new StringDecoder(), new StringEncoder(),
                    new SimpleChannelInboundHandler<String>() {
                        @Override protected void channelRead0(ChannelHandlerContext context, String line) {
                            receiver.accept(channel, line);
                        }
                    });
            }
        };
    }

    /** Writes the line to the database, and answers with what a second connection reads back. */
    static String store(String line) {
        int id = stored++ % KEYS;
        try (PreparedStatement merge = database.prepareStatement("merge into notes values (?, ?)"); Connection other = connect()) {
            merge.setInt(1, id);
            merge.setString(2, line);
            merge.execute();
            ResultSet rows = other.createStatement().executeQuery("select note from notes where id = " + id);
            return rows.next() ? rows.getString(1) : "";
        } catch (SQLException e) { return e.toString(); }
    }

    /** Loaded anew each round, with a lambda, a proxy and names that no other round has. */
    public static class Plugin implements IntFunction<String> {
        @Override public String apply(int round) {
            Supplier<String> name = () -> ("round " + round).intern();
            Object proxy = Proxy.newProxyInstance(Plugin.class.getClassLoader(), new Class<?>[] {Supplier.class},
                (self, method, arguments) -> name.get());
            try {
                return Class.forName("Missing" + round).getName();
            } catch (ClassNotFoundException expected) {
                return ((Supplier<?>) proxy).get().toString().repeat(1 + round % 50);
            }
        }
    }

    @SuppressWarnings("unchecked")
    static String askPlugin(int round) throws Exception {
        URL[] folder = {Service.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(folder, null)) {
            return ((IntFunction<String>) loader.loadClass("Service$Plugin").getConstructor().newInstance()).apply(round);
        }
    }

    static Void talk(EventLoopGroup threads, String text) throws InterruptedException {
        BlockingQueue<String> answers = new LinkedBlockingQueue<>();
        Channel client = new Bootstrap().group(threads).channel(NioSocketChannel.class)
            .handler(lines((channel, line) -> answers.add(line))).connect(address).sync().channel();
        for (int i = 0; i < MESSAGES; i++) {
            client.writeAndFlush(text + i + "\n");
            String answer = answers.take();
            if (!answer.equals(text + i)) throw new AssertionError(answer);
        }
        client.close().sync();
        return null;
    }

    static void round() throws Exception {
        String text = askPlugin(rounds++);
        ByteBuffer.allocateDirect(1 + rounds * 997 % 50_000);
        EventLoopGroup clientThreads = new NioEventLoopGroup(1);
        ExecutorService users = Executors.newCachedThreadPool();
        for (Future<Void> user : users.invokeAll(java.util.Collections.<Callable<Void>>nCopies(CLIENTS, () -> talk(clientThreads, text)))) {
            user.get();
        }
        users.shutdown();
        clientThreads.shutdownGracefully(0, 60, TimeUnit.SECONDS).sync();
    }

    /** Does a round for each line of input, and answers each with a line. */
    public static void main(String[] args) throws Exception {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
        try {
            while (orders.readLine() != null) {
                round();
                System.out.println(rounds);
            }
        } finally {
            serverThreads.shutdownGracefully(0, 60, TimeUnit.SECONDS);
        }
    }
}
