// jars: tomcat10-embed-core jakarta-annotation-api
// flags: --add-opens java.base/java.lang=ALL-UNNAMED --add-opens java.base/java.io=ALL-UNNAMED
// flags: --add-opens java.rmi/sun.rmi.transport=ALL-UNNAMED
package programs;

import static support.Show.show;

import jakarta.servlet.http.*;
import java.io.File;
import java.io.IOException;
import java.net.CookieHandler;
import java.net.CookieManager;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Tomcat starts, serves a servlet with sessions over loopback, and stops. */
public class EmbeddedTomcat {
    static class Counter extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            HttpSession session = request.getSession();
            int total = (session.isNew() ? 0 : (int) session.getAttribute("total")) + Integer.parseInt(request.getParameter("add"));
            session.setAttribute("total", total);
            response.setContentType("text/plain; charset=UTF-8");
            response.getWriter().print("总数 " + total);
        }
    }

    static String get(Tomcat tomcat, String path) throws IOException {
        URL url = new URL("http", "127.0.0.1", tomcat.getConnector().getLocalPort(), path);
        HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        int status = connection.getResponseCode();
        return status == 200 ? new String(connection.getInputStream().readAllBytes()) : "status " + status;
    }

    public static void main(String[] args) throws Exception {
        // Log records carry the time.
        Logger.getLogger("").setLevel(Level.SEVERE);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("/app", new File(".").getAbsolutePath());
        Tomcat.addServlet(context, "counter", new Counter());
        context.addServletMappingDecoded("/count", "counter");
        tomcat.start();

        CookieHandler.setDefault(new CookieManager());
        for (int i = 1; i < 50; i++) get(tomcat, "/app/count?add=" + i);
        show("session", get(tomcat, "/app/count?add=50"), context.getManager().getActiveSessions());
        show("missing", get(tomcat, "/app/absent"));
        tomcat.stop();
        tomcat.destroy();
        show("stopped", tomcat.getServer().getState());
    }
}
