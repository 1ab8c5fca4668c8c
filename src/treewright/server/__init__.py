"""UDPipe's REST protocol, and a page that draws."""
