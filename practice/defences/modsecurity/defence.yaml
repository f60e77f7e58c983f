description: nginx with ModSecurity 3 and the OWASP Core Rule Set, from Debian 12, at the default paranoia level.
tested: true
build: Build it with "rangefactory image build modsecurity".
modes: { blocking: "On", detecting: DetectionOnly }
alerts: { file: /tmp/error.log, text: "ModSecurity: Access denied" }
