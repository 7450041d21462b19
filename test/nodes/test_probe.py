"""The probe, through which the demo, the benchmarks and the tests drive the nodes."""


def test_a_first_request_whose_answer_is_lost_is_sent_once_more(probe, monkeypatch):
    from std_srvs.srv import SetBool

    monkeypatch.setattr("saliency_ros.bench.probe._DISCOVERY", 1.0)
    requests = []

    def answer(request, response):
        requests.append(request.data)
        return response

    service = probe.node.create_service(SetBool, "switch", answer)
    send = service.send_response
    service.send_response = lambda *reply: len(requests) > 1 and send(*reply)
    assert probe.call(SetBool, "switch", data=True) is not None
    probe.call(SetBool, "switch", data=False)
    assert requests == [True, True, False]
