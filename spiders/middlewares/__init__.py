"""Downloader middlewares, one for each rule of conduct. `settings` puts them in order.

They serve any spider. They know it only by the `JOB` and `SITE_POLICY` settings, and by these keys
of a request's meta:

    site_policy          the SitePolicy, where one spider visits many sites
    may_redirect         a function of a redirect's target, which gives a reason not to follow it
    known_page           a function of a URL, which gives the stored page to make a GET conditional
    expects_html         an image or a PDF is not downloaded, and a shard may fetch the page
    is_subrequest        it is no page of its own, so it is neither rendered nor resumed
    dont_proxy           it goes straight to its host
    is_robots_txt        it needs no leave from robots.txt, and may lead to another host
    dont_obey_robotstxt  as in Scrapy, but not in the crawl of a site
    dont_redirect, dont_retry, handle_httpstatus_list, handle_httpstatus_all    as in Scrapy
"""
