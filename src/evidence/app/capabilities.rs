//! The sources and sinks that flows are made of, each with the traces that show it in code.

use memchr::memmem;

use crate::apk::Capability;

const fn calls(calls: &'static [&'static str]) -> Capability {
    Capability { calls, constants_of: &[], string: None }
}

const fn string(accepts: fn(&[u8]) -> bool) -> Capability {
    Capability { calls: &[], constants_of: &[], string: Some(accepts) }
}

fn contains_any(text: &[u8], parts: &[&str]) -> bool {
    parts
        .iter()
        .any(|part| text.len() >= part.len() && memmem::find(text, part.as_bytes()).is_some())
}

// Sources

pub static INCOMING_SMS: Capability = calls(&[
    "Landroid/provider/Telephony$Sms$Intents;->getMessagesFromIntent",
    "Landroid/telephony/SmsMessage;->createFromPdu",
    "Landroid/telephony/SmsMessage;->getDisplayMessageBody",
    "Landroid/telephony/SmsMessage;->getMessageBody",
]);
pub static SMS_STORE: Capability = Capability {
    constants_of: &["Landroid/provider/Telephony$Sms"],
    ..string(|text| text.starts_with(b"content://sms") || text.starts_with(b"content://mms-sms"))
};
pub static CALL_LOG: Capability = Capability {
    constants_of: &["Landroid/provider/CallLog"],
    ..string(|text| text.starts_with(b"content://call_log"))
};
pub static CONTACTS: Capability = Capability {
    constants_of: &["Landroid/provider/ContactsContract"],
    ..string(|text| {
        text.starts_with(b"content://com.android.contacts")
            || text.starts_with(b"content://contacts")
    })
};
pub static QUERY: Capability = calls(&[
    "Landroid/app/Activity;->managedQuery",
    "Landroid/content/ContentProviderClient;->query",
    "Landroid/content/ContentResolver;->query",
]);
pub static INSTALLED_APPS: Capability = calls(&[
    "Landroid/content/pm/PackageManager;->getInstalledApplications",
    "Landroid/content/pm/PackageManager;->getInstalledPackages",
]);
pub static LOCATION: Capability = calls(&[
    "Landroid/location/LocationManager;->getCurrentLocation",
    "Landroid/location/LocationManager;->getLastKnownLocation",
    "Landroid/location/LocationManager;->requestLocationUpdates",
    // Play services' client is often renamed, and the position that it gives is not.
    "Landroid/location/Location;->getLatitude",
    "Lcom/google/android/gms/location/FusedLocationProviderClient;->requestLocationUpdates",
]);
pub static MICROPHONE: Capability = calls(&[
    "Landroid/media/AudioRecord;->startRecording",
    "Landroid/media/MediaRecorder;->setAudioSource",
]);
pub static CAMERA: Capability = calls(&[
    "Landroid/hardware/Camera;->takePicture",
    "Landroid/hardware/camera2/CameraCaptureSession;->capture",
]);
pub static SCREEN: Capability = calls(&[
    "Landroid/accessibilityservice/AccessibilityService;->takeScreenshot",
    "Landroid/media/projection/MediaProjection;->createVirtualDisplay",
]);
pub static TYPED_TEXT: Capability =
    calls(&["Landroid/view/accessibility/AccessibilityEvent;->getText"]);
pub static NOTIFICATION_TEXT: Capability =
    string(|text| matches!(text, b"android.text" | b"android.bigText"));
pub static FOREGROUND_APP: Capability = calls(&[
    "Landroid/app/ActivityManager;->getRunningTasks",
    "Landroid/app/usage/UsageStatsManager;->queryEvents",
    "Landroid/app/usage/UsageStatsManager;->queryUsageStats",
    "Landroid/view/accessibility/AccessibilityEvent;->getPackageName",
]);
pub static CARD: Capability = calls(&["Landroid/nfc/tech/IsoDep;->transceive"]);
pub static CLIPBOARD_WATCH: Capability =
    calls(&["Landroid/content/ClipboardManager;->addPrimaryClipChangedListener"]);
pub static OPERATOR: Capability = calls(&[
    "Landroid/telephony/TelephonyManager;->getNetworkOperator",
    "Landroid/telephony/TelephonyManager;->getSimOperator",
]);
pub static COUNTRY_CHECK: Capability = Capability {
    calls: &[
        "Landroid/telephony/TelephonyManager;->getNetworkCountryIso",
        "Landroid/telephony/TelephonyManager;->getSimCountryIso",
    ],
    ..string(|text| contains_any(text, &["ip-api.com", "ipinfo.io", "ipapi.co", "ipwho.is"]))
};
pub static EMULATOR_CHECK: Capability = string(|text| {
    matches!(
        text,
        b"goldfish"
            | b"ranchu"
            | b"vbox86"
            | b"vbox86p"
            | b"Genymotion"
            | b"google_sdk"
            | b"sdk_gphone"
            | b"generic_x86"
            | b"ro.kernel.qemu"
            | b"/dev/qemu_pipe"
            | b"/dev/socket/qemud"
            | b"Android SDK built for x86"
    )
});
pub static FILE_LIST: Capability = calls(&["Ljava/io/File;->listFiles"]);

// Sinks

/// Every HTTP library ends in one of the platform's calls, whatever a shrinker has named it.
/// The libraries named here hand the work to another process, or to code that they generate.
pub static NETWORK: Capability = calls(&[
    "Landroid/net/http/HttpEngine;->newUrlRequestBuilder",
    "Landroid/webkit/WebView;->postUrl",
    "Ljava/net/DatagramSocket;->send",
    "Ljava/net/Socket;-><init>",
    "Ljava/net/Socket;->connect",
    "Ljava/net/Socket;->getOutputStream",
    "Ljava/net/URL;->openConnection",
    "Ljava/net/URL;->openStream",
    "Ljava/net/URLConnection;->connect",
    "Ljava/net/URLConnection;->getOutputStream",
    "Ljava/nio/channels/SocketChannel;->connect",
    "Ljava/nio/channels/SocketChannel;->open",
    "Ljavax/net/SocketFactory;->createSocket",
    "Ljavax/net/SocketFactory;->getDefault",
    "Ljavax/net/ssl/SSLSocketFactory;->createSocket",
    "Lorg/apache/http/client/HttpClient;->execute",
    "Lorg/apache/http/impl/client/DefaultHttpClient;->execute",
    "Lcom/android/volley/RequestQueue;->add",
    "Lcom/google/firebase/database/DatabaseReference;->setValue",
    "Lio/socket/client/Socket;->emit",
    "Lokhttp3/OkHttpClient;->newCall",
    "Lokhttp3/OkHttpClient;->newWebSocket",
    "Lorg/chromium/net/CronetEngine;->newUrlRequestBuilder",
    "Lorg/eclipse/paho/client/mqttv3/MqttClient;->publish",
    "Lorg/java_websocket/client/WebSocketClient;->send",
    "Lretrofit2/Call;->enqueue",
    "Lretrofit2/Retrofit;->create",
]);
/// A connection that stays open. HTTP libraries have one too, but many calls further down.
pub static SOCKET: Capability = calls(&[
    "Ljava/net/Socket;-><init>",
    "Ljava/net/Socket;->connect",
    "Ljava/net/Socket;->getOutputStream",
    "Ljavax/net/SocketFactory;->createSocket",
    "Ljavax/net/ssl/SSLSocketFactory;->createSocket",
    "Lio/socket/client/Socket;->emit",
    "Lokhttp3/OkHttpClient;->newWebSocket",
    "Lorg/eclipse/paho/client/mqttv3/MqttClient;->publish",
    "Lorg/java_websocket/client/WebSocketClient;->send",
]);
pub static SERVER_URL: Capability = string(|text| {
    let schemes: [&[u8]; 4] = [b"http://", b"https://", b"ws://", b"wss://"];
    schemes.iter().find_map(|scheme| text.strip_prefix(*scheme)).is_some_and(|rest| {
        let host = rest.split(|byte| b"/?#".contains(byte)).next().unwrap_or(rest);
        let host = host.rsplit(|&byte| byte == b'@').next().unwrap_or(host);
        let host = host.split(|&byte| byte == b':').next().unwrap_or(host);
        host.contains(&b'.') && !NOT_SERVERS.iter().any(|known| known.as_bytes() == host)
    })
});
/// Hosts of XML namespaces, manuals, store pages and MMS profiles, and the phone itself.
#[rustfmt::skip]
const NOT_SERVERS: &[&str] = &[
    "127.0.0.1", "developer.android.com", "dontkillmyapp.com", "f-droid.org", "github.com", "goo.gle",
    "issuetracker.google.com", "ns.adobe.com", "play.google.com", "schemas.android.com",
    "schemas.microsoft.com", "schemas.xmlsoap.org", "www.apache.org", "www.gnu.org", "www.gstatic.com",
    "www.openstreetmap.org", "www.slf4j.org", "www.w3.org", "xml.apache.org", "xmlpull.org",
];
pub static PLAY_PROTECT_SCREEN: Capability =
    string(|text| text.ends_with(b"security.settings.VerifyAppsSettingsActivity"));
pub static CHAT_BOT: Capability = string(|text| {
    contains_any(
        text,
        &["api.telegram.org", "discord.com/api/webhooks", "discordapp.com/api/webhooks"],
    )
});
pub static SEND_SMS: Capability = calls(&[
    "Landroid/telephony/SmsManager;->sendMultipartTextMessage",
    "Landroid/telephony/SmsManager;->sendTextMessage",
]);
pub static SHORT_CODE: Capability = string(|text| {
    matches!(text, [b'1'..=b'9', _, _, .., b'1'..=b'9'] if text.len() <= 6)
        && text.iter().all(u8::is_ascii_digit)
});
pub static INSERT: Capability = calls(&[
    "Landroid/content/ContentResolver;->bulkInsert",
    "Landroid/content/ContentResolver;->insert",
]);
pub static DELETE_ROW: Capability = calls(&["Landroid/content/ContentResolver;->delete"]);
pub static DISMISS_NOTIFICATION: Capability = calls(&[
    "Landroid/service/notification/NotificationListenerService;->cancelAllNotifications",
    "Landroid/service/notification/NotificationListenerService;->cancelNotification",
]);
pub static ADD_WINDOW: Capability = calls(&["Landroid/view/ViewManager;->addView"]);
pub static WEB_PAGE: Capability = calls(&[
    "Landroid/webkit/WebView;->loadData",
    "Landroid/webkit/WebView;->loadDataWithBaseURL",
    "Landroid/webkit/WebView;->loadUrl",
]);
pub static PAGE_SCRIPT: Capability = calls(&["Landroid/webkit/WebView;->evaluateJavascript"]);
pub static PAGE_TOUCH: Capability = calls(&["Landroid/webkit/WebView;->dispatchTouchEvent"]);
pub static FAKE_TOUCH: Capability = calls(&["Landroid/view/MotionEvent;->obtain"]);
pub static FORCE_MOBILE_DATA: Capability = calls(&[
    "Landroid/net/ConnectivityManager;->bindProcessToNetwork",
    "Landroid/net/wifi/WifiManager;->setWifiEnabled",
]);
pub static CLIPBOARD_WRITE: Capability =
    calls(&["Landroid/content/ClipboardManager;->setPrimaryClip"]);
pub static INSTALL_SESSION: Capability = calls(&[
    "Landroid/content/pm/PackageInstaller$Session;->commit",
    "Landroid/content/pm/PackageInstaller$Session;->openWrite",
]);
pub static INSTALL: Capability = Capability {
    calls: INSTALL_SESSION.calls,
    ..string(|text| {
        matches!(
            text,
            b"application/vnd.android.package-archive" | b"android.intent.action.INSTALL_PACKAGE"
        )
    })
};
pub static LOAD_CODE: Capability = calls(&[
    "Ldalvik/system/DexClassLoader;-><init>",
    "Ldalvik/system/DexFile;->loadDex",
    "Ldalvik/system/InMemoryDexClassLoader;-><init>",
]);
pub static ENCRYPT: Capability = calls(&[
    "Ljavax/crypto/Cipher;->doFinal",
    "Ljavax/crypto/CipherOutputStream;-><init>",
    "Ljavax/crypto/CipherOutputStream;->write",
]);
pub static DELETE_FILE: Capability = calls(&["Ljava/io/File;->delete"]);
pub static SOCKS: Capability = string(|text| contains_any(text, &["socks5", "SOCKS5", "Socks5"]));
